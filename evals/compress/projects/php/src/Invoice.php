<?php
class Invoice {
    var $lines = array();

    function add($name,$cents) {
        if($cents < 0) throw new InvalidArgumentException("negative amount for $name");
        $this->lines[$name]=$cents;
        return $this;
    }

    function total_with_tax($rate) {
        $sum=0;
        foreach($this->lines as $cents){
            $sum += $cents; 
        }
        return (int) ($sum * (1+$rate));
    }

    function share($people) {
        return intdiv($this->total_with_tax(0), $people); // Splits the whole invoice evenly between the people at the table, and drops the remainder.
    }
}
